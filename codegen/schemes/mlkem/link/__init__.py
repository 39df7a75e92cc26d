"""The device's end of the link to a gateway, which every level of ML-KEM has."""
