"""The patient form and the model pages."""
