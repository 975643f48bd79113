-- Each row of stock names a category and has a quantity, and none is negative.
SELECT file, line, CASE
    WHEN category IS NULL THEN 'it names no category.'
    WHEN list_count(amounts) = 0 THEN 'it has nothing on hand or on order. Write 0 for none.'
    WHEN list_min(amounts) < 0 THEN 'stock cannot be negative. Write 0 for none.'
    WHEN list_max(amounts) > 1e12 THEN 'no figure may be over 1,000,000,000,000.'
END AS problem
FROM (
    SELECT *, [on_hand_cases, on_hand_value, on_hand_cost,
               on_order_cases, on_order_value, on_order_cost] AS amounts
    FROM raw_stock
)
WHERE problem IS NOT NULL
