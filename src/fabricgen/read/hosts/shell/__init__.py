"""Works out what a shell script would do, without running any of it."""
