"""One search that stores its states. It is A*, or any of the classic algorithms, by which node it takes next."""
