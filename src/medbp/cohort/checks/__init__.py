"""What refuses a study that could only give a wrong answer."""
