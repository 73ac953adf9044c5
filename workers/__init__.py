"""One pool interface with two back ends: threads, and Ray actors."""
