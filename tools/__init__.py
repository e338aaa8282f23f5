"""What authors and instructors run from a checkout. None of it is in the wheel."""
