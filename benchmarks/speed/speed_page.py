def written(results):
    return ""
