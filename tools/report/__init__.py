"""What a set of runs looks like to a person: summary, CSV and pictures."""
