"""`rulec fmt`: `plan` spaces the tokens, `columns` lines them up, and `formatter` prints them."""
