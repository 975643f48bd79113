-- No row of customers has negative visits or spend.
SELECT DISTINCT file, line, 'visits cannot be negative.' AS problem FROM raw_customers WHERE visits < 0
UNION ALL
SELECT DISTINCT file, line, 'spend cannot be negative.' FROM raw_customers WHERE spend < 0
