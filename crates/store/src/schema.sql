-- Format 1, the same on SQLite and PostgreSQL; docs/simulation.md describes it.
-- Rows are only ever added. A change here needs a new version, and a way to open the older ones.
-- `/* clustered */` marks the tables that SQLite keeps in the order of their key.

CREATE TABLE rt_format (version BIGINT NOT NULL);
INSERT INTO rt_format VALUES (1);

CREATE TABLE rt_streams (hash TEXT PRIMARY KEY, actions BIGINT NOT NULL, header TEXT NOT NULL);
CREATE TABLE rt_stream_parts (hash TEXT, part BIGINT, lines TEXT NOT NULL, PRIMARY KEY (hash, part));

CREATE TABLE rt_runs (
    run BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, seed BIGINT NOT NULL, stream TEXT NOT NULL,
    engine TEXT NOT NULL, created TEXT NOT NULL, system_commit TEXT, tests_commit TEXT, clock BIGINT NOT NULL,
    duration BIGINT NOT NULL, shards BIGINT NOT NULL, digest TEXT NOT NULL, setup TEXT NOT NULL
);
CREATE TABLE rt_sources (
    run BIGINT, position BIGINT, role TEXT NOT NULL, path TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (run, position)
);
CREATE TABLE rt_shards (run BIGINT, shard BIGINT, joined TEXT NOT NULL, PRIMARY KEY (run, shard));
CREATE TABLE rt_finishes (
    run BIGINT, shard BIGINT, ended BIGINT NOT NULL, actions BIGINT NOT NULL, instances BIGINT NOT NULL,
    elapsed BIGINT NOT NULL, fault TEXT, PRIMARY KEY (run, shard)
);
CREATE TABLE rt_rounds (run BIGINT, round BIGINT, created TEXT NOT NULL, tests_commit TEXT, PRIMARY KEY (run, round));
CREATE TABLE rt_results (
    run BIGINT, round BIGINT, position BIGINT, name TEXT NOT NULL, status TEXT NOT NULL, value TEXT,
    weight DOUBLE PRECISION NOT NULL, message TEXT, sample TEXT, PRIMARY KEY (run, round, position)
);

CREATE TABLE rt_actions (
    run BIGINT, id BIGINT, step BIGINT NOT NULL, actor TEXT NOT NULL, verb TEXT NOT NULL, target TEXT, instance BIGINT,
    request TEXT NOT NULL, response TEXT, due BIGINT NOT NULL, started BIGINT NOT NULL, latency BIGINT NOT NULL,
    status TEXT NOT NULL, PRIMARY KEY (run, id)
) /* clustered */;
CREATE INDEX rt_actions_by_instance ON rt_actions (run, instance);
CREATE TABLE rt_instances (
    run BIGINT, id BIGINT, root BIGINT NOT NULL, parent BIGINT, caller TEXT, model TEXT NOT NULL, agent TEXT,
    business_key TEXT, started BIGINT NOT NULL, ended BIGINT, outcome TEXT, step BIGINT NOT NULL, end_step BIGINT,
    PRIMARY KEY (run, id)
) /* clustered */;
CREATE INDEX rt_instances_by_parent ON rt_instances (run, parent) WHERE parent IS NOT NULL;
CREATE TABLE rt_activities (
    run BIGINT, instance BIGINT, id BIGINT, activity TEXT NOT NULL, type TEXT NOT NULL, pool TEXT, worker TEXT,
    started BIGINT NOT NULL, taken BIGINT, ended BIGINT, status TEXT NOT NULL, step BIGINT NOT NULL, end_step BIGINT,
    end_id BIGINT, PRIMARY KEY (run, instance, id)
) /* clustered */;
CREATE TABLE rt_variables (
    run BIGINT, instance BIGINT, name TEXT, text TEXT NOT NULL, number DOUBLE PRECISION, PRIMARY KEY (run, instance, name)
) /* clustered */;
CREATE TABLE rt_changes (
    run BIGINT, instance BIGINT, id BIGINT, scope BIGINT NOT NULL, name TEXT NOT NULL, text TEXT, number DOUBLE PRECISION,
    type TEXT NOT NULL, exact TEXT, time BIGINT NOT NULL, action BIGINT, step BIGINT NOT NULL,
    PRIMARY KEY (run, instance, id)
) /* clustered */;
CREATE TABLE rt_facts (
    run BIGINT, instance BIGINT, id BIGINT, kind TEXT NOT NULL, activity TEXT, detail TEXT, time BIGINT NOT NULL,
    ended BIGINT, step BIGINT NOT NULL, end_step BIGINT, PRIMARY KEY (run, instance, id)
) /* clustered */;
CREATE TABLE rt_flows (
    run BIGINT, part BIGINT, model TEXT, flow TEXT, taken BIGINT NOT NULL, PRIMARY KEY (run, part, model, flow)
);
CREATE TABLE rt_pools (
    run BIGINT, shard BIGINT, pool TEXT, workers BIGINT, available BIGINT NOT NULL, busy BIGINT NOT NULL,
    PRIMARY KEY (run, shard, pool)
);
CREATE TABLE rt_queues (
    run BIGINT, shard BIGINT, pool TEXT, model TEXT, activity TEXT, taken BIGINT NOT NULL, waited BIGINT NOT NULL,
    longest BIGINT NOT NULL, remaining BIGINT NOT NULL, PRIMARY KEY (run, shard, pool, model, activity)
);
