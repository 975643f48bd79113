-- Every store has a point, a distinct id, sound figures, and a known type, segments and center.
FROM site_problems('raw_stores')
