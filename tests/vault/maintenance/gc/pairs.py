"""Model-labelled pairs of notes, one pair a line."""


def _pairs(text):
    return [tuple(line.split(" | ")) for line in text.strip().splitlines()]


SAME = _pairs("""
The billing service retries failed payments three times | Billing service retries failed payments three times
The staging database runs on PostgreSQL 15 | The staging database is running on PostgreSQL 15.
Redis listens on port 6379 | Redis listens on port 6379.
Don't commit generated files to the repository | Do not commit generated files to the repository.
In staging, feature flags reload every minute | Feature flags reload every minute in staging
We use `pnpm` for installing packages | We use pnpm for installing packages.
Invoices are stored in the archive bucket | Invoices are kept in the archive bucket
Note that the linter rejects unused imports | The linter rejects unused imports
the deploy script needs a clean working tree | The deploy script needs a clean working tree.
The search worker can't read the audit tables | The search worker cannot read the audit tables
The mobile client utilizes GraphQL for queries | The mobile client uses GraphQL for queries
""")

DIFFERENT = _pairs("""
The dev server uses port 8080 | The dev server uses port 8081
redis listens on 6379 | redis listens on 6380
use tabs | do not use tabs
A depends on B | B depends on A
Plan A is the fallback | Plan a is the fallback
Checkout calls the inventory service | The inventory service calls checkout
Copy data from staging to production | Copy data from production to staging
Copy the dump to the bastion | Copy the dump from the bastion
Run lint before the tests | Run lint after the tests
Run build, then deploy | Run deploy, then build
Retry failed jobs three times | Retry failed jobs four times
The cache holds 10 MB | The cache holds 10 Mb
The offset is -5 | The offset is 5
The ratio is 1.5 | The ratio is 1,5
Require node >= 18 | Require node <= 18
Alice owns the billing service | Alicia owns the billing service
The settings are in src/config.ts | The settings are in src/config.js
The settings are in ./config | The settings are in ../config
The flag is userId | The flag is userID
The table is named user | The table is named users
The folder is called repo | The folder is called repository
The build reads Makefile | The build reads makefile
Delete branches with git branch -d | Delete branches with git branch -D
Stage changes with git add . | Stage changes with git add
The core is written in C | The core is written in C++
The banner says "the end" | The banner says "end"
Services must log in JSON | Services may log in JSON
You should rebase before merging | You must rebase before merging
The job can run twice | The job can't run twice
The queue is backed by Redis | The queue was backed by Redis
The service uses Redis | The service used Redis
The service uses Redis | The service still uses Redis
The service uses Redis | The service uses Redis?
Backups run daily | Backups run weekly
The release is today | The release is tomorrow
Always squash commits | Never squash commits
Tracing is enabled in production | Tracing is disabled in production
The parser is thread-safe | The parser is not thread-safe
Increase the pool size under load | Decrease the pool size under load
All endpoints need a login | Some endpoints need a login
Only admins can delete projects | Admins can only delete projects
Reviews need a lead and a tester | Reviews need a lead or a tester
A few tests are flaky | Few tests are flaky
Dana is the maintainer | Dana is a maintainer
No, retries are allowed | No retries are allowed
The team prefers pnpm over npm | The team prefers npm over pnpm
In staging, reads are cached and writes are logged | Reads are cached and writes are logged in staging
Der Dienst nutzt den Cache | Der Dienst nutzt keinen Cache
""")
