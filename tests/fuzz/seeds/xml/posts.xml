<posts><row Id="7" PostTypeId="1" Title="t" Body="&lt;p>b" Tags="|a|"/><row Id="8" PostTypeId="2" ParentId="7" Body="c"/><row Id="9" PostTypeId="5"/></posts>
