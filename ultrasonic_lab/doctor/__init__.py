"""`ultrasonic doctor`: what is wrong with a sensor, and how to put it right."""
