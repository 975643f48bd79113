"""Reports: operations' results as single HTML files that work offline and print well."""
