"""One audit: split the change, plan the runs, judge them."""
