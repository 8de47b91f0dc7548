-- name: window-rank
select count(*), sum(l_quantity) from (
  select l_quantity, rank() over (partition by l_partkey order by l_extendedprice desc) as r from lineitem) where r <= 3;

-- name: window-running
select max(running), sum(running) from (
  select sum(o_totalprice) over (partition by o_custkey order by o_orderdate, o_orderkey) as running from orders);

-- name: window-sliding
select sum(hi - lo), sum(gap) from (
  select max(l_quantity) over w as hi, min(l_quantity) over w as lo,
    l_orderkey - lag(l_orderkey) over (partition by l_suppkey order by l_orderkey, l_linenumber) as gap
  from lineitem
  window w as (partition by l_suppkey order by l_orderkey, l_linenumber rows between 10 preceding and current row));

-- name: window-global
select sum(n * o_shippriority + n % 7), max(share) from (
  select o_shippriority, row_number() over (order by o_totalprice, o_orderkey) as n, o_totalprice / sum(o_totalprice) over () as share from orders);

-- name: many-groups
select count(*), max(q), sum(n) from (select l_partkey, l_suppkey, sum(l_quantity) as q, count(*) as n from lineitem group by l_partkey, l_suppkey);

-- name: unique-groups
select count(*), max(p) from (select l_orderkey, l_partkey, l_shipdate, max(l_extendedprice) as p from lineitem group by l_orderkey, l_partkey, l_shipdate);

-- name: string-groups
select l_comment, count(*) as n from lineitem group by l_comment order by n desc, l_comment limit 10;

-- name: string-keys
select o_clerk, o_orderpriority, count(*), min(o_comment), avg(o_totalprice) from orders group by o_clerk, o_orderpriority;

-- name: distincts
select l_returnflag, count(distinct l_partkey), count(distinct l_suppkey), count(distinct l_shipdate), sum(l_quantity) from lineitem group by l_returnflag;

-- name: rollup
select l_shipmode, l_shipinstruct, year(l_shipdate), count(*), sum(l_extendedprice) from lineitem group by rollup (l_shipmode, l_shipinstruct, year(l_shipdate));

-- name: sort-numbers
select l_orderkey, l_linenumber, l_extendedprice from lineitem order by l_extendedprice desc, l_orderkey, l_linenumber;

-- name: sort-strings
select o_orderkey, o_comment, o_clerk from orders order by o_comment, o_orderkey;

-- name: top-n
select * from lineitem order by l_extendedprice desc, l_orderkey, l_linenumber limit 100;

-- name: intersect-except
select count(*) from (
  (select l_partkey, l_suppkey from lineitem where l_shipmode = 'AIR' intersect select l_partkey, l_suppkey from lineitem where l_returnflag = 'R')
  except select ps_partkey, ps_suppkey from partsupp where ps_availqty < 2000);

-- name: union-distinct
select count(*), sum(length(t)) from (select o_comment as t from orders union select c_comment from customer union select p_name from part);

-- name: full-outer
select count(*), count(o_orderkey), count(l_orderkey), sum(coalesce(o_totalprice, l_extendedprice))
from (select * from orders where o_orderdate < date '1996-01-01') o full join (select * from lineitem where l_quantity > 40) l on o_orderkey = l_orderkey;

-- name: left-outer
select p_mfgr, count(*), count(ps_suppkey), sum(ps_supplycost)
from lineitem left join partsupp on l_partkey = ps_partkey and l_suppkey = ps_suppkey and ps_availqty > 5000 left join part on p_partkey = ps_partkey
group by p_mfgr;

-- name: regex
select regexp_extract(o_comment, '([a-z]+ly) [a-z]+', 1) as word, count(*) as n from orders
where regexp_extract(o_comment, '(fur|qui|sly)[a-z]*', 1) <> '' group by 1 order by n desc, word limit 20;

-- name: null-heavy
select k % 10, count(*), count(v), sum(v), count(c_custkey) from (
  select case when l_linenumber = 1 then l_partkey end as k, case when l_discount > 0.08 then l_extendedprice end as v from lineitem) l
left join customer on k = c_custkey group by k % 10;

-- name: statistics
select l_shipmode, stddev(l_extendedprice), corr(l_quantity, l_extendedprice), median(l_quantity), sum(length(upper(l_comment)))
from lineitem group by l_shipmode;
