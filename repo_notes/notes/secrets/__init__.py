"""Finding and masking credentials and personal data in text."""
