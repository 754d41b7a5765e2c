from vault.maintenance.check.checking import take_survey


def problems_in(services):
    return take_survey(services).problems
