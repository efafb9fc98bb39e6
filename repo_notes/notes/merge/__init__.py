"""Three-way merge of two versions of a note. No text is ever lost."""
