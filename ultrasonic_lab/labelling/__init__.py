"""`ultrasonic label`: from a recording with a camera or notes to a labelled bag."""
