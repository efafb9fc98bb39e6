"""Pure text: nothing here touches a file or runs git."""
