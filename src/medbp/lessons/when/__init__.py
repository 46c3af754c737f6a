"""When does a network beat regression?"""
