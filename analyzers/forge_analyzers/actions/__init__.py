"""What commands do with the packages below: trim, review and drive."""
