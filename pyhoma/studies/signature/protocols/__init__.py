"""The published and the nested procedure, and the resampling around them."""
