from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
STATE_READY: State
STATE_STALE: State
STATE_UNSPECIFIED: State
STATE_WARMING_UP: State

class Accuracy(_message.Message):
    __slots__ = ["coverage", "error", "levels", "models", "naive_error", "skilful_steps"]
    class Model(_message.Message):
        __slots__ = ["name", "weight"]
        NAME_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        name: str
        weight: float
        def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ...) -> None: ...
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NAIVE_ERROR_FIELD_NUMBER: _ClassVar[int]
    SKILFUL_STEPS_FIELD_NUMBER: _ClassVar[int]
    coverage: _containers.RepeatedScalarFieldContainer[float]
    error: _containers.RepeatedScalarFieldContainer[float]
    levels: _containers.RepeatedScalarFieldContainer[float]
    models: _containers.RepeatedCompositeFieldContainer[Accuracy.Model]
    naive_error: _containers.RepeatedScalarFieldContainer[float]
    skilful_steps: int
    def __init__(self, error: _Optional[_Iterable[float]] = ..., naive_error: _Optional[_Iterable[float]] = ..., coverage: _Optional[_Iterable[float]] = ..., levels: _Optional[_Iterable[float]] = ..., models: _Optional[_Iterable[_Union[Accuracy.Model, _Mapping]]] = ..., skilful_steps: _Optional[int] = ...) -> None: ...

class Alarm(_message.Message):
    __slots__ = ["earliest_step", "earliest_time_ns", "latest_step", "latest_time_ns", "likely_step", "likely_time_ns", "limit", "probability", "side", "state"]
    class Side(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    EARLIEST_STEP_FIELD_NUMBER: _ClassVar[int]
    EARLIEST_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    LATEST_STEP_FIELD_NUMBER: _ClassVar[int]
    LATEST_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    LIKELY_STEP_FIELD_NUMBER: _ClassVar[int]
    LIKELY_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    SIDE_ABOVE: Alarm.Side
    SIDE_BELOW: Alarm.Side
    SIDE_FIELD_NUMBER: _ClassVar[int]
    SIDE_UNSPECIFIED: Alarm.Side
    STATE_CLEAR: Alarm.State
    STATE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIRING: Alarm.State
    STATE_UNKNOWN: Alarm.State
    earliest_step: int
    earliest_time_ns: int
    latest_step: int
    latest_time_ns: int
    likely_step: int
    likely_time_ns: int
    limit: float
    probability: float
    side: Alarm.Side
    state: Alarm.State
    def __init__(self, side: _Optional[_Union[Alarm.Side, str]] = ..., limit: _Optional[float] = ..., state: _Optional[_Union[Alarm.State, str]] = ..., probability: _Optional[float] = ..., likely_step: _Optional[int] = ..., earliest_step: _Optional[int] = ..., latest_step: _Optional[int] = ..., likely_time_ns: _Optional[int] = ..., earliest_time_ns: _Optional[int] = ..., latest_time_ns: _Optional[int] = ...) -> None: ...

class BackfillReport(_message.Message):
    __slots__ = ["id", "kept", "overlapping", "refusal", "too_old", "unusable"]
    ID_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    OVERLAPPING_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    TOO_OLD_FIELD_NUMBER: _ClassVar[int]
    UNUSABLE_FIELD_NUMBER: _ClassVar[int]
    id: int
    kept: int
    overlapping: int
    refusal: str
    too_old: int
    unusable: int
    def __init__(self, id: _Optional[int] = ..., kept: _Optional[int] = ..., too_old: _Optional[int] = ..., overlapping: _Optional[int] = ..., unusable: _Optional[int] = ..., refusal: _Optional[str] = ...) -> None: ...

class DaemonStatus(_message.Message):
    __slots__ = ["counters", "ingest_endpoint", "instruction_level", "kafka", "problems", "publish_endpoint", "sources", "start_time_ns", "version"]
    class CountersEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    COUNTERS_FIELD_NUMBER: _ClassVar[int]
    INGEST_ENDPOINT_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_LEVEL_FIELD_NUMBER: _ClassVar[int]
    KAFKA_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    PUBLISH_ENDPOINT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    START_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    counters: _containers.ScalarMap[str, int]
    ingest_endpoint: str
    instruction_level: str
    kafka: KafkaStatus
    problems: _containers.RepeatedScalarFieldContainer[str]
    publish_endpoint: str
    sources: _containers.RepeatedCompositeFieldContainer[SourceStatus]
    start_time_ns: int
    version: str
    def __init__(self, version: _Optional[str] = ..., instruction_level: _Optional[str] = ..., start_time_ns: _Optional[int] = ..., ingest_endpoint: _Optional[str] = ..., publish_endpoint: _Optional[str] = ..., sources: _Optional[_Iterable[_Union[SourceStatus, _Mapping]]] = ..., counters: _Optional[_Mapping[str, int]] = ..., problems: _Optional[_Iterable[str]] = ..., kafka: _Optional[_Union[KafkaStatus, _Mapping]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ["alarm", "detail", "ended", "expected", "kind", "origin", "stream", "time_ns", "value"]
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    ALARM_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    KIND_ANOMALY: Event.Kind
    KIND_CHANGE: Event.Kind
    KIND_CLOCK_JUMP: Event.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    KIND_RATE_CHANGE: Event.Kind
    KIND_STALE: Event.Kind
    KIND_THRESHOLD: Event.Kind
    KIND_UNSPECIFIED: Event.Kind
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    TIME_NS_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    detail: str
    ended: bool
    expected: float
    kind: Event.Kind
    origin: int
    stream: str
    time_ns: int
    value: float
    def __init__(self, stream: _Optional[str] = ..., time_ns: _Optional[int] = ..., kind: _Optional[_Union[Event.Kind, str]] = ..., ended: bool = ..., origin: _Optional[int] = ..., detail: _Optional[str] = ..., alarm: _Optional[_Union[Alarm, _Mapping]] = ..., value: _Optional[float] = ..., expected: _Optional[float] = ...) -> None: ...

class Forecast(_message.Message):
    __slots__ = ["alarms", "anomaly", "changing", "intervals", "model", "origin", "sequence", "skilful_steps", "start_time_ns", "state", "step_ns", "stream", "times_ns", "values"]
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    ANOMALY_FIELD_NUMBER: _ClassVar[int]
    CHANGING_FIELD_NUMBER: _ClassVar[int]
    INTERVALS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SKILFUL_STEPS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STEP_NS_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    TIMES_NS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    alarms: _containers.RepeatedCompositeFieldContainer[Alarm]
    anomaly: bool
    changing: bool
    intervals: _containers.RepeatedCompositeFieldContainer[Interval]
    model: str
    origin: int
    sequence: int
    skilful_steps: int
    start_time_ns: int
    state: State
    step_ns: int
    stream: str
    times_ns: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, stream: _Optional[str] = ..., origin: _Optional[int] = ..., sequence: _Optional[int] = ..., start_time_ns: _Optional[int] = ..., step_ns: _Optional[int] = ..., values: _Optional[_Iterable[float]] = ..., intervals: _Optional[_Iterable[_Union[Interval, _Mapping]]] = ..., skilful_steps: _Optional[int] = ..., model: _Optional[str] = ..., state: _Optional[_Union[State, str]] = ..., alarms: _Optional[_Iterable[_Union[Alarm, _Mapping]]] = ..., anomaly: bool = ..., changing: bool = ..., times_ns: _Optional[_Iterable[int]] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ["level", "lower", "upper"]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    level: float
    lower: _containers.RepeatedScalarFieldContainer[float]
    upper: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, level: _Optional[float] = ..., lower: _Optional[_Iterable[float]] = ..., upper: _Optional[_Iterable[float]] = ...) -> None: ...

class KafkaStatus(_message.Message):
    __slots__ = ["group", "partitions", "topic_partitions"]
    class Partition(_message.Message):
        __slots__ = ["lag", "offset", "partition", "serving", "streams"]
        LAG_FIELD_NUMBER: _ClassVar[int]
        OFFSET_FIELD_NUMBER: _ClassVar[int]
        PARTITION_FIELD_NUMBER: _ClassVar[int]
        SERVING_FIELD_NUMBER: _ClassVar[int]
        STREAMS_FIELD_NUMBER: _ClassVar[int]
        lag: int
        offset: int
        partition: int
        serving: bool
        streams: int
        def __init__(self, partition: _Optional[int] = ..., serving: bool = ..., streams: _Optional[int] = ..., offset: _Optional[int] = ..., lag: _Optional[int] = ...) -> None: ...
    GROUP_FIELD_NUMBER: _ClassVar[int]
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    TOPIC_PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    group: str
    partitions: _containers.RepeatedCompositeFieldContainer[KafkaStatus.Partition]
    topic_partitions: int
    def __init__(self, group: _Optional[str] = ..., topic_partitions: _Optional[int] = ..., partitions: _Optional[_Iterable[_Union[KafkaStatus.Partition, _Mapping]]] = ...) -> None: ...

class SampleBatch(_message.Message):
    __slots__ = ["sender_resends", "streams"]
    SENDER_RESENDS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    sender_resends: bool
    streams: _containers.RepeatedCompositeFieldContainer[Samples]
    def __init__(self, streams: _Optional[_Iterable[_Union[Samples, _Mapping]]] = ..., sender_resends: bool = ...) -> None: ...

class Samples(_message.Message):
    __slots__ = ["backfill_id", "receipt", "remove", "reset", "stream", "times_ns", "values"]
    BACKFILL_ID_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    TIMES_NS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    backfill_id: int
    receipt: int
    remove: bool
    reset: bool
    stream: str
    times_ns: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, stream: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ..., times_ns: _Optional[_Iterable[int]] = ..., reset: bool = ..., backfill_id: _Optional[int] = ..., receipt: _Optional[int] = ..., remove: bool = ...) -> None: ...

class SourceStatus(_message.Message):
    __slots__ = ["connected", "endpoint", "format", "last_error", "malformed_messages", "messages"]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    ENDPOINT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    MALFORMED_MESSAGES_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    connected: bool
    endpoint: str
    format: str
    last_error: str
    malformed_messages: int
    messages: int
    def __init__(self, endpoint: _Optional[str] = ..., format: _Optional[str] = ..., connected: bool = ..., messages: _Optional[int] = ..., malformed_messages: _Optional[int] = ..., last_error: _Optional[str] = ...) -> None: ...

class StreamList(_message.Message):
    __slots__ = ["daemon", "streams"]
    DAEMON_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    daemon: DaemonStatus
    streams: _containers.RepeatedCompositeFieldContainer[StreamStatus]
    def __init__(self, daemon: _Optional[_Union[DaemonStatus, _Mapping]] = ..., streams: _Optional[_Iterable[_Union[StreamStatus, _Mapping]]] = ...) -> None: ...

class StreamStatus(_message.Message):
    __slots__ = ["accuracy", "alarms", "anomaly", "asleep", "backfill", "changing", "counters", "forecast", "history_steps", "horizon_steps", "last_time_ns", "last_value", "notice", "observed_steps", "origin", "progress", "reason", "receipt", "sequence", "state", "step_ns", "stream", "timezone", "training"]
    class CountersEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    ACCURACY_FIELD_NUMBER: _ClassVar[int]
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    ANOMALY_FIELD_NUMBER: _ClassVar[int]
    ASLEEP_FIELD_NUMBER: _ClassVar[int]
    BACKFILL_FIELD_NUMBER: _ClassVar[int]
    CHANGING_FIELD_NUMBER: _ClassVar[int]
    COUNTERS_FIELD_NUMBER: _ClassVar[int]
    FORECAST_FIELD_NUMBER: _ClassVar[int]
    HISTORY_STEPS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_STEPS_FIELD_NUMBER: _ClassVar[int]
    LAST_TIME_NS_FIELD_NUMBER: _ClassVar[int]
    LAST_VALUE_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_STEPS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STEP_NS_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    TRAINING_FIELD_NUMBER: _ClassVar[int]
    accuracy: Accuracy
    alarms: _containers.RepeatedCompositeFieldContainer[Alarm]
    anomaly: bool
    asleep: bool
    backfill: BackfillReport
    changing: bool
    counters: _containers.ScalarMap[str, int]
    forecast: Forecast
    history_steps: int
    horizon_steps: int
    last_time_ns: int
    last_value: float
    notice: str
    observed_steps: int
    origin: int
    progress: float
    reason: str
    receipt: int
    sequence: int
    state: State
    step_ns: int
    stream: str
    timezone: str
    training: bool
    def __init__(self, stream: _Optional[str] = ..., state: _Optional[_Union[State, str]] = ..., reason: _Optional[str] = ..., progress: _Optional[float] = ..., notice: _Optional[str] = ..., origin: _Optional[int] = ..., sequence: _Optional[int] = ..., horizon_steps: _Optional[int] = ..., step_ns: _Optional[int] = ..., last_time_ns: _Optional[int] = ..., last_value: _Optional[float] = ..., history_steps: _Optional[int] = ..., observed_steps: _Optional[int] = ..., alarms: _Optional[_Iterable[_Union[Alarm, _Mapping]]] = ..., anomaly: bool = ..., changing: bool = ..., accuracy: _Optional[_Union[Accuracy, _Mapping]] = ..., counters: _Optional[_Mapping[str, int]] = ..., backfill: _Optional[_Union[BackfillReport, _Mapping]] = ..., forecast: _Optional[_Union[Forecast, _Mapping]] = ..., training: bool = ..., receipt: _Optional[int] = ..., asleep: bool = ..., timezone: _Optional[str] = ...) -> None: ...

class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
