"""Players written for other programs, seated through the protocol of `guests`."""
