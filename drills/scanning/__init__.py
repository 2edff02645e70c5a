"""From scans of answer sheets to the sheet that `grade` takes. Only `vision` needs the extra `scan`."""
