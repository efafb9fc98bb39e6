"""What a load and a status show."""
