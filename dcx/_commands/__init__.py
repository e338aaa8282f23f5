"""The commands that analyse a study. They load no numerical library until there is work to do."""
