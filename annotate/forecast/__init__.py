"""What a number of answers is expected to buy: posts, places and hours of experts' work."""
