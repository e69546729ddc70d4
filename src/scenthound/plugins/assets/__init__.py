"""Archives the images, style sheets, fonts and scripts of pages, lists the images, and replays pages."""
