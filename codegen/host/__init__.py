"""The other end of the link: keys, messages and ciphertexts as files on a computer."""
