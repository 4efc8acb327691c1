"""Fine-tuning on PyTorch. ``training`` has the loop, and the other modules make it fast.

Nothing here changes what is learnt: the tests hold it to a stock model under stock Adam.
"""
