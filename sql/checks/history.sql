-- Every row of the history has finite figures, and a month begins on its first day.
SELECT 'history.parquet' AS file, rowid + 1 AS line,
       format('the sales or units of store {} on {} are not a finite number.', store_id, date) AS problem
FROM history WHERE isinf(sales) OR isinf(units)
UNION ALL
SELECT 'history.parquet', rowid + 1, format('{} is not the first day of a month.', date)
FROM history WHERE period = 'month' AND day(date) > 1
