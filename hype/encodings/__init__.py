"""Structure computed once per dataset: spectra, random walks, hierarchies. No torch."""
