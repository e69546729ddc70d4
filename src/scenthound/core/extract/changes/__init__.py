"""Tell whether two versions of a page really differ, in text, images or layout."""
