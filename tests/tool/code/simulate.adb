procedure Simulate is
   package Heat is
      procedure Step;
      pragma No_Inline (Step);
   end Heat;

   package body Heat is
      Cell : Integer := 0;
      pragma Volatile (Cell);
      procedure Step is
      begin
         Cell := Cell + 1;
      end Step;
   end Heat;

   procedure Plain;
   pragma Import (C, Plain, "written__in_c");
begin
   Heat.Step;
   Plain;
end Simulate;
