"""Net associations (Kvalheim, Rajalahti and Aadland 2022), in NumPy with no R."""
