"""What any part may use: errors, files, exact numbers and chance."""
