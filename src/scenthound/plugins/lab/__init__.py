"""Work on a finished collection: comparing orders, fitting classifiers, finding clusters and plotting.

This is the only package that imports scikit-learn and Matplotlib, and a crawl imports none of it.
"""
