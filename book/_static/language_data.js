// Takes the place of Sphinx's word lists, which only its own search uses.
