"""Reading tables as people save them: in a market folder, or on their way into one."""
