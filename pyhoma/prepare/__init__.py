"""From a table and its columns' roles to the arrays that a study works on."""
