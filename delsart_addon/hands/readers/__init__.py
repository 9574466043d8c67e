"""Reading captures. Each format gives a `Capture` for every hand in the file; repairs make a `Take` of one."""
