"""Knex, and Sequelize, Prisma, Drizzle and Flyway, which also run a folder in order."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "migration", under="migrations seeds seeders", names=Names("up down seed config")
        ),
        Convention(
            "migration", under="migrations migration drizzle", endings=Names("sql json toml")
        ),
        Convention("settings", Names("knexfile"), names=ANY),
        Convention("model", endings=Names("prisma")),
    ),
)
