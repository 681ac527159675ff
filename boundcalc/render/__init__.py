"""One walk of an answer for each output format. A kind of answer with more to say registers its own walk."""
