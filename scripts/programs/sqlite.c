// Runs SQL queries. It declares what it calls, so that it needs only the corpus's module.
#include <stdio.h>

typedef struct sqlite3 sqlite3;
int sqlite3_open(const char *, sqlite3 **);
int sqlite3_exec(sqlite3 *, const char *, int (*)(void *, int, char **, char **), void *, char **);
int sqlite3_close(sqlite3 *);

static const char queries[] =
    "create table parcel(id integer primary key, town text, grams real, note text);"
    "create table log(entry);"
    "create trigger audit after delete on parcel begin insert into log values (old.id); end;"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000) "
    "insert into parcel select i, 'town' || (i * 7 % 13), i * 37 % 1000 / 4.0, "
    "json_object('floor', i % 6) from n;"
    "create index by_town on parcel(town, grams);"
    "select town, count(*), avg(grams), max(note ->> 'floor') from parcel group by town;"
    "select id, sum(grams) over (order by id rows 3 preceding), rank() over (order by grams) "
    "from parcel where id % 997 = 0 order by id;"
    "begin; delete from parcel where town like '%1_'; select count(*) from log; rollback;"
    "update parcel set grams = grams * 2 where id in (select id from parcel where town glob '*3');"
    "select a.id, b.id from parcel a join parcel b using (town, grams) where a.id < b.id "
    "order by 1, 2 limit 5;"
    "alter table parcel rename column note to remark; analyze; vacuum;"
    "select date('2024-02-28', '+2 days'), printf('%08.3f', total(grams)), hex(min(town)) from parcel;"
    "pragma integrity_check;";

static int print_row(void *unused, int columns, char **cells, char **names) {
  for (int at = 0; at < columns; ++at) printf("%s|", cells[at] ? cells[at] : "null");
  return puts("") < 0;
}

int main(void) {
  sqlite3 *database;
  return sqlite3_open(":memory:", &database) || sqlite3_exec(database, queries, print_row, 0, 0) ||
         sqlite3_close(database);
}
