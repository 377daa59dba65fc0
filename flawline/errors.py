class UserError(Exception):
    """A fault that the user can put right. Pages, commands and jobs show its message as it is."""
