"""What a robot keeps through a power cut: weights, settings and calibration."""
