def findings(r):
    return []
