"""Running a notebook: its parameters, its `Run`, its folder, papermill and `verify`."""
