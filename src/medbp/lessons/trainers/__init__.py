"""One step of back-propagation by hand, and a race of the trainers."""
