"""Recall questions, assembled from a bank of true and false statements."""
