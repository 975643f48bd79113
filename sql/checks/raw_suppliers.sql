-- Each category has one supplier at a center, with a lead time, a case value and terms in range.
SELECT file, line, CASE
    WHEN supplier IS NULL THEN 'it names no supplier.'
    WHEN category IS NULL THEN 'it names no category. Write * for all that have no row.'
    WHEN lead_time_days IS NULL THEN 'it has no lead time.'
    WHEN lead_time_days NOT BETWEEN 0 AND 365
        THEN format('the lead time is {:g} days; it must be from 0 to 365.', lead_time_days)
    WHEN case_value IS NULL THEN 'it has no ' || by_reader('case_value', 'case value') || ', which is what one case sells for.'
    WHEN least(case_value, case_cost) < 0.01 THEN 'a case''s value and cost must be $0.01 or more.'
    WHEN least(min_cases, min_dollars, supplier_min_cases, supplier_min_dollars) < 0
        THEN 'a minimum cannot be negative.'
    WHEN greatest(case_value, case_cost, min_cases, min_dollars, supplier_min_cases,
                  supplier_min_dollars) > 1e9 THEN 'no figure may be over 1,000,000,000.'
    WHEN service_level NOT BETWEEN 0.5 AND 0.999
        THEN format('the service level is {:g}%; it must be from 50% to 99.9%.', service_level * 100)
    WHEN line > min(line) OVER item THEN format(
        'the category ''{}'' has a supplier on line {} already. Give it one row, or one for each center.',
        category, min(line) OVER item)
END AS problem
FROM raw_suppliers
WINDOW item AS (PARTITION BY replace(lower(category), 'specialty:', ''), lower(dc))
QUALIFY problem IS NOT NULL
