"""Records other than people: reviews, forum posts, and fields that a user names by CSS selector."""
